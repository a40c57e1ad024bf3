// Two frames, each with a launch and a triangle, presented to a surface that no one sees.
#include "helper.h"

#define FORMAT VK_FORMAT_B8G8R8A8_UNORM
#define SIDE 2

static VkPipeline triangle(void) {
  VkPipelineShaderStageCreateInfo stages[] = {stage("triangle.spv", VK_SHADER_STAGE_VERTEX_BIT),
                                              stage("paint.spv", VK_SHADER_STAGE_FRAGMENT_BIT)};
  VkPipelineLayout layout;
  OK(vkCreatePipelineLayout(device, INFO(VkPipelineLayoutCreateInfo, PIPELINE_LAYOUT_CREATE_INFO), NULL, &layout));
  VkPipeline pipeline;
  OK(vkCreateGraphicsPipelines(
      device, NULL, 1,
      INFO(VkGraphicsPipelineCreateInfo, GRAPHICS_PIPELINE_CREATE_INFO,
           .pNext = INFO(VkPipelineRenderingCreateInfo, PIPELINE_RENDERING_CREATE_INFO, .colorAttachmentCount = 1,
                         .pColorAttachmentFormats = &(VkFormat){FORMAT}),
           .stageCount = 2, .pStages = stages,
           .pVertexInputState = INFO(VkPipelineVertexInputStateCreateInfo, PIPELINE_VERTEX_INPUT_STATE_CREATE_INFO),
           .pInputAssemblyState =
               INFO(VkPipelineInputAssemblyStateCreateInfo, PIPELINE_INPUT_ASSEMBLY_STATE_CREATE_INFO,
                    .topology = VK_PRIMITIVE_TOPOLOGY_TRIANGLE_LIST),
           .pViewportState = INFO(VkPipelineViewportStateCreateInfo, PIPELINE_VIEWPORT_STATE_CREATE_INFO,
                                  .viewportCount = 1, .pViewports = &(VkViewport){0, 0, SIDE, SIDE, 0, 1},
                                  .scissorCount = 1, .pScissors = &(VkRect2D){.extent = {SIDE, SIDE}}),
           .pRasterizationState =
               INFO(VkPipelineRasterizationStateCreateInfo, PIPELINE_RASTERIZATION_STATE_CREATE_INFO, .lineWidth = 1),
           .pMultisampleState = INFO(VkPipelineMultisampleStateCreateInfo, PIPELINE_MULTISAMPLE_STATE_CREATE_INFO,
                                     .rasterizationSamples = 1),
           .pColorBlendState =
               INFO(VkPipelineColorBlendStateCreateInfo, PIPELINE_COLOR_BLEND_STATE_CREATE_INFO, .attachmentCount = 1,
                    .pAttachments = &(VkPipelineColorBlendAttachmentState){.colorWriteMask = 15}),
           .layout = layout),
      NULL, &pipeline));
  return pipeline;
}

int main(void) {
  start_with("VK_EXT_headless_surface", "VK_KHR_swapchain");
  VkSurfaceKHR surface;
  PFN_vkCreateHeadlessSurfaceEXT create =
      (PFN_vkCreateHeadlessSurfaceEXT)vkGetInstanceProcAddr(instance, "vkCreateHeadlessSurfaceEXT");
  OK(create(instance, INFO(VkHeadlessSurfaceCreateInfoEXT, HEADLESS_SURFACE_CREATE_INFO_EXT), NULL, &surface));
  VkSwapchainKHR swapchain;
  OK(vkCreateSwapchainKHR(
      device,
      INFO(VkSwapchainCreateInfoKHR, SWAPCHAIN_CREATE_INFO_KHR, .surface = surface, .minImageCount = 4,
           .imageFormat = FORMAT, .imageExtent = {SIDE, SIDE}, .imageArrayLayers = 1,
           .imageUsage = VK_IMAGE_USAGE_COLOR_ATTACHMENT_BIT | VK_IMAGE_USAGE_TRANSFER_SRC_BIT,
           .preTransform = VK_SURFACE_TRANSFORM_IDENTITY_BIT_KHR, .compositeAlpha = VK_COMPOSITE_ALPHA_OPAQUE_BIT_KHR,
           .presentMode = VK_PRESENT_MODE_FIFO_KHR),
      NULL, &swapchain));
  VkImage images[8];
  OK(vkGetSwapchainImagesKHR(device, swapchain, &(uint32_t){COUNT(images)}, images));
  VkPipeline pipeline = triangle();
  Buffer source = buffer("source", 4, HOST, 1), target = buffer("target", 4, HOST, 0),
         pixels = buffer("pixels", 4, HOST, 0);
  Kernel adding = KERNEL("add", "add");

  for (int frame = 0; frame < 2; frame++) {
    uint32_t index;
    VkFence acquired = new_fence();
    OK(vkAcquireNextImageKHR(device, swapchain, UINT64_MAX, NULL, acquired, &index));
    OK(vkWaitForFences(device, 1, &acquired, VK_TRUE, UINT64_MAX));
    VkImageView view;
    OK(vkCreateImageView(device,
                         INFO(VkImageViewCreateInfo, IMAGE_VIEW_CREATE_INFO, .image = images[index],
                              .viewType = VK_IMAGE_VIEW_TYPE_2D, .format = FORMAT, .subresourceRange = ALL_COLOUR),
                         NULL, &view));
    VkCommandBuffer commands = begin();
    launch(commands, adding, set_of(adding, source, target), 0);
    change_layout(commands, images[index], VK_IMAGE_LAYOUT_UNDEFINED, VK_IMAGE_LAYOUT_GENERAL);
    vkCmdBeginRendering(
        commands,
        INFO(VkRenderingInfo, RENDERING_INFO, .renderArea.extent = {SIDE, SIDE}, .layerCount = 1,
             .colorAttachmentCount = 1,
             .pColorAttachments = INFO(VkRenderingAttachmentInfo, RENDERING_ATTACHMENT_INFO, .imageView = view,
                                       .imageLayout = VK_IMAGE_LAYOUT_GENERAL, .loadOp = VK_ATTACHMENT_LOAD_OP_CLEAR)));
    vkCmdBindPipeline(commands, VK_PIPELINE_BIND_POINT_GRAPHICS, pipeline);
    vkCmdDraw(commands, 3, 1, 0, 0);
    vkCmdEndRendering(commands);
    barrier(commands);
    vkCmdCopyImageToBuffer(
        commands, images[index], VK_IMAGE_LAYOUT_GENERAL, pixels.handle, 1,
        &(VkBufferImageCopy){.imageSubresource = {VK_IMAGE_ASPECT_COLOR_BIT, 0, 0, 1}, .imageExtent = {SIDE, SIDE, 1}});
    barrier(commands);
    change_layout(commands, images[index], VK_IMAGE_LAYOUT_GENERAL, VK_IMAGE_LAYOUT_PRESENT_SRC_KHR);
    finish(commands);
    OK(vkQueuePresentKHR(queues[0], INFO(VkPresentInfoKHR, PRESENT_INFO_KHR, .swapchainCount = 1,
                                         .pSwapchains = &swapchain, .pImageIndices = &index)));
  }
  show("target", target);
  show("pixels", pixels);
}
